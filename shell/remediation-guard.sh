# shellcheck shell=sh disable=SC2030,SC2031 # the helpers run inside the subshell that sets the variables
# Guards for e2e suites on Flux, for any POSIX shell. Source this file, or:
#
#     eval "$(kubectl remguard shim)"
#
#     helmrelease_has_remediation_cycle SUBJECT   was it uninstalled or rolled back?
#     helmrelease_has_teardown SUBJECT            was it uninstalled?
#
# SUBJECT is one of:
#     NAMESPACE/NAME [FLAG...]    the plugin's verdict on that release and its children
#     DOCUMENT [FLAG...]          the same for a HelmRelease in JSON or YAML
#     STATUSES [RetryOnFailure]   snapshot statuses, one a line; needs no plugin, but misses most teardowns
#
# Both return 0 for yes and 1 for no, and write only to standard error. Callers fail on 0, so they also
# return 0 when the plugin is missing or can't judge.

helmrelease_has_remediation_cycle() {
    if [ "${2-}" = RetryOnFailure ]; then
        _remguard_answer helmrelease_has_remediation_cycle rollback '' "$@"
    else
        _remguard_answer helmrelease_has_remediation_cycle rollback failed "$@"
    fi
}

helmrelease_has_teardown() {
    _remguard_answer helmrelease_has_teardown teardown '' "$@"
}

# FUNCTION FAIL_ON FURTHER_STATUS SUBJECT [ARGUMENT...]
# The subshell stands in for local variables, which POSIX lacks.
_remguard_answer() (
    _remguard_function=$1 _remguard_fail_on=$2 _remguard_status=$3 _remguard_subject=${4-}
    _remguard_newline='
'
    shift 3
    [ "$#" -eq 0 ] || shift
    # The plugin reads the strategy from the release.
    case ${1-} in RetryOnFailure | RemediateOnFailure) shift ;; '') [ "$#" -eq 0 ] || shift ;; esac

    case $_remguard_subject in
    *:* | *'{'*)
        _remguard_ask "$@" -f - <<REMGUARD_DOCUMENT
$_remguard_subject
REMGUARD_DOCUMENT
        ;;
    */*) _remguard_ask "$_remguard_subject" "$@" ;;
    *)
        # Only a name takes flags, as in: app -n apps
        case ${1-} in
        -*) _remguard_ask "$_remguard_subject" "$@" ;;
        *) _remguard_read_statuses ;;
        esac
        ;;
    esac
)

_remguard_read_statuses() {
    for _remguard_status in uninstalled uninstalling ${_remguard_status:+"$_remguard_status"}; do
        case $_remguard_newline$_remguard_subject$_remguard_newline in
        *"$_remguard_newline$_remguard_status$_remguard_newline"*) return 0 ;;
        esac
    done
    if [ "${REMGUARD_QUIET-}" != 1 ]; then
        echo "remguard: a status list can't show a finished teardown; use: $_remguard_function NAMESPACE/NAME" >&2
    fi
    return 1
}

_remguard_ask() {
    set -- check --fail-on "$_remguard_fail_on" "$@"
    if ! command -v kubectl-remguard >/dev/null 2>&1; then
        echo "remguard: $_remguard_function can't look, so it answers yes: kubectl-remguard is not on PATH" >&2
        return 0
    fi
    _remguard_exit=0
    kubectl-remguard "$@" >&2 || _remguard_exit=$?
    if [ "$_remguard_exit" -gt 1 ]; then
        echo "remguard: $_remguard_function could not check (exit status $_remguard_exit), so it answers yes" >&2
    fi
    [ "$_remguard_exit" -ne 0 ]
}
