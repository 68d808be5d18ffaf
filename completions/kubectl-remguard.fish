# Completes kubectl-remguard in fish.

function __kubectl_remguard_complete
    set -l typed (commandline -ct)
    set -l lines (kubectl-remguard __complete (commandline -opc)[2..] "$typed" 2>/dev/null)
    set -l flag (string match -r -- '^-[^=]*=' "$typed")
    set -l candidates $lines[1..-2]
    if test "$lines[-1]" = :0
        set candidates (__fish_complete_path (string replace -r -- '^-[^=]*=' '' "$typed"))
    end
    for candidate in $candidates
        printf '%s%s\n' "$flag" $candidate
    end
end

complete -c kubectl-remguard -f -a '(__kubectl_remguard_complete)'
