VERSION = 0.4.0

PREFIX ?= /usr/local
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIBRARIES = yaml-0.1 libcjson zlib libmd
LIBRARY_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
LIBRARY_LIBS ?= $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lcivetweb -pthread $(if $(filter Darwin,$(shell uname)),-liconv)
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wswitch-enum -Wmissing-prototypes -Wformat-security
PROJECT_CFLAGS = -std=c11 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -Iinclude $(LIBRARY_CFLAGS) $(WARNINGS)

SOURCES = $(sort $(wildcard src/*/*.c))
EMBEDDED = src/report/page.css shell/remediation-guard.sh $(sort $(wildcard completions/*))
OBJECTS = $(SOURCES:src/%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
PROGRAM = $(BUILD)/kubectl-remguard
MANUAL = $(BUILD)/kubectl-remguard.1

.PHONY: all install uninstall clean
.DELETE_ON_ERROR:

all: $(PROGRAM)

$(PROGRAM): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBRARY_LIBS) -lm

$(BUILD)/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/embedded.o: scripts/embed $(EMBEDDED) Makefile
	@mkdir -p $(@D)
	scripts/embed $(VERSION) $(EMBEDDED) >$(BUILD)/embedded.c
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(BUILD)/embedded.c

$(MANUAL): $(PROGRAM)
	$(PROGRAM) __manual >$@

# Each is MODE:FILE:PLACE below the prefix.
INSTALLED = \
	755:$(PROGRAM):bin/kubectl-remguard \
	755:completions/kubectl_complete-remguard:bin/kubectl_complete-remguard \
	644:$(MANUAL):share/man/man1/kubectl-remguard.1 \
	644:shell/remediation-guard.sh:share/kubectl-remguard/remediation-guard.sh \
	644:completions/kubectl-remguard.bash:share/bash-completion/completions/kubectl-remguard \
	644:completions/kubectl-remguard.zsh:share/zsh/site-functions/_kubectl-remguard \
	644:completions/kubectl-remguard.fish:share/fish/vendor_completions.d/kubectl-remguard.fish

install: $(PROGRAM) $(MANUAL)
	@printf '%s\n' $(INSTALLED) | while IFS=: read -r mode file place; do \
		target="$(DESTDIR)$(PREFIX)/$$place"; echo "install $$target"; \
		install -d "$${target%/*}" && install -m "$$mode" "$$file" "$$target" || exit 1; \
	done

uninstall:
	@for entry in $(INSTALLED); do rm -f "$(DESTDIR)$(PREFIX)/$${entry##*:}"; done

clean:
	rm -rf $(BUILD) dist

include dist.mk
include checks.mk
-include $(OBJECTS:.o=.d)
