#compdef kubectl-remguard
# Completes kubectl-remguard in zsh: source it after compinit, or save it in fpath as _kubectl-remguard.

_kubectl-remguard() {
    local -a lines candidates suffix
    local line flags
    lines=("${(@f)$(kubectl-remguard __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
    flags=${lines[-1]#:}
    for line in "${(@)lines[1,-2]}"; do
        candidates+=("${${line//:/\\:}/$'\t'/:}")
    done
    [[ $PREFIX == -*=* ]] && compset -P 1 '*='
    ((flags & 2)) && suffix=(-S '')
    if ((flags & 4)); then
        _describe 'kubectl remguard' candidates "${suffix[@]}"
    else
        _files
    fi
}

if [[ ${funcstack[1]} == _kubectl-remguard ]]; then
    _kubectl-remguard "$@"
else
    compdef _kubectl-remguard kubectl-remguard
fi
