/* Files of the source tree that the build turns into strings. */
#pragma once

extern const char embedded_version[];
extern const char embedded_page_css[];
extern const char embedded_remediation_guard_sh[];
extern const char embedded_kubectl_complete_remguard[];
extern const char embedded_kubectl_remguard_bash[];
extern const char embedded_kubectl_remguard_zsh[];
extern const char embedded_kubectl_remguard_fish[];
