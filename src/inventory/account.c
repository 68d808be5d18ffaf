#include "remguard/inventory/account.h"

Conclusion account_conclusion(const Account *account, bool has_found, bool allows_gaps)
{
    /* After such a failure a finding may be false too. */
    if (ANY(gap, account->gaps, gap->reason == GAP_PROGRAM || (gap->reason == GAP_INPUT && gap->is_touched)))
        return CONCLUSION_UNDECIDED;
    if (has_found)
        return CONCLUSION_FOUND;
    bool is_proved = account->is_complete;
    /* A file that is hidden passes with its gap. */
    EACH (file, account->files)
        is_proved &=
            file->fate != UNEXPLAINED && (file->fate != HIDDEN_BY_GAP || allows_gaps || account->gaps.count);
    EACH (gap, account->gaps)
        is_proved &= (allows_gaps || gap->is_accepted) && gap->reason != GAP_INPUT;
    return is_proved ? CONCLUSION_PASSED : CONCLUSION_UNDECIDED;
}
