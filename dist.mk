# The krew packages: see docs/packaging.md.

# A placeholder: names below .invalid never resolve. A release sets the folder that serves its archives.
DOWNLOAD_URL ?= https://downloads.invalid/v$(VERSION)
DIST ?= dist

# Debian source packages. The versions are exact so that a commit keeps giving the same bytes.
# This zlib lacks the fixes for CVE-2026-27171 and CVE-2026-85091, in crc32_combine and gzwrite, which are not called.
DIST_LIBRARIES ?= libyaml=0.2.5-1 cjson=1.7.15-1+deb12u4 zlib=1:1.2.13.dfsg-1 libmd=1.0.4-2 civetweb=1.15+dfsg-4

IMAGE ?= kubectl-remguard:$(VERSION)

.PHONY: dist dist-tools image

image: dist
	scripts/image $(DIST)/kubectl-remguard_$(VERSION)_linux_$$(dpkg --print-architecture).tar.gz $(BUILD)/image $(IMAGE) $(IMAGE_FLAGS)

dist: dist-tools $(MANUAL) $(BUILD)/embedded.o
	@VERSION='$(VERSION)' DOWNLOAD_URL='$(DOWNLOAD_URL)' LIBRARIES='$(DIST_LIBRARIES)' MANUAL='$(MANUAL)' \
		PROGRAM_CFLAGS='$(filter-out $(LIBRARY_CFLAGS),$(PROJECT_CFLAGS))' \
		scripts/dist '$(BUILD)/dist' '$(DIST)' $(SOURCES) $(BUILD)/embedded.c

dist-tools:
	@PATH="$$PATH:$$PWD/.tools/bin"; for program in zig apt-get dpkg-source; do \
		command -v "$$program" >/dev/null || { \
			echo "dist: $$program is neither on PATH nor in .tools/bin; run: scripts/setup dist" >&2; exit 1; }; \
	done
