# shellcheck shell=bash
# Completes kubectl-remguard in bash.

_kubectl_remguard() {
    # COMP_WORDS is split at "=" and ":" too, so the words come from the line itself.
    local line=${COMP_LINE:0:COMP_POINT} words candidate flags=0
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=('')
    local typed=${words[${#words[@]} - 1]}
    [[ $typed == -*=* ]] && typed=${typed#*=}
    # bash replaces only what follows the last of those characters.
    local kept=${typed%"${typed##*[=:]}"}

    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        case $candidate in
        :*) flags=${candidate#:} ;;
        *) COMPREPLY+=("$(printf %q "${candidate#"$kept"}")") ;;
        esac
    done < <(kubectl-remguard __complete "${words[@]:1}" 2>/dev/null)
    ((flags & 2)) && compopt -o nospace 2>/dev/null
    ((flags & 4)) && compopt +o default 2>/dev/null
    return 0
}

complete -o default -F _kubectl_remguard kubectl-remguard
