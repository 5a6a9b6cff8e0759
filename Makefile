# make            the command, the library and the HDF5 plugin, in build/
# make demo       set up, then make and show a small corpus
# make test       set up, then run every test
# make bench      set up, then time lightmill beside its peers
# make lint | format | docs | sanitize | fuzz | install | wheel | tarball | clean

BUILD ?= build
PREFIX ?= /usr/local
VENV ?= .venv
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
JOBS := -j$(shell nproc)

FOLDERS := $(wildcard core formats splits store matting relight gen audit api)
PACKAGES := hdf5 libzstd libdeflate libtiff-4 libpng libjpeg lcms2 OpenEXR yaml-0.1 jansson libxxhash assimp \
    libutf8proc

# Evaluated when first used, which is after set-up has installed the packages.
INCLUDES = $(eval INCLUDES := -I. -D_GNU_SOURCE \
    $$(patsubst -I%,-isystem %,$$(shell pkg-config --cflags $(PACKAGES))))$(INCLUDES)
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -ltinyexr -lembree3 -lstdc++ -lm
# clang warns of each `omp simd` loop that it leaves scalar, which is no fault.
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-missing-field-initializers -Wno-pass-failed
# Only kernels may fuse a multiply and an add, so all else gives the same bits on every processor.
COMMON = $(INCLUDES) $(WARNINGS) $(WERROR) -fopenmp -fPIC -fvisibility=hidden -fno-math-errno \
    -ffp-contract=off -MMD -MP $(CPPFLAGS)
COMPILE = $(CC) -std=c11 $(COMMON) $(CFLAGS)
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -Wl,--as-needed

KERNEL_SETS := baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
FLAGS_avx2 := -mavx2 -mfma -mf16c
FLAGS_avx512 := $(FLAGS_avx2) -mavx512vnni -mavx512f -mavx512bw -mavx512dq -mavx512vl

SOURCES := $(sort $(shell find $(FOLDERS) -name '*.c' -o -name '*.cpp'))
KERNELS := $(filter %_kernels.c,$(SOURCES))
PLUGIN_SOURCES := store/zstd_filter.c store/zstd_plugin.c
OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(filter-out $(KERNELS) store/zstd_plugin.c,$(SOURCES))) \
    $(foreach set,$(KERNEL_SETS),$(KERNELS:%=$(BUILD)/obj/%.$(set).o)) $(BUILD)/obj/configs.o \
    $(BUILD)/obj/recipes.o
CLI_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(sort $(wildcard cli/*.c cli/commands/*.c)))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
TOOLS := $(patsubst bench/%.c,$(BUILD)/bench/%,$(wildcard bench/*.c))
PLUGIN := $(BUILD)/plugin/libh5lightmill_zstd.so
VERSION := $(shell sed -n 's/.*LM_VERSION "\(.*\)"/\1/p' core/version.h)
SONAME := liblightmill.so.0

LINTED := $(FOLDERS) $(wildcard cli python bench docs scripts tests .ci)
C_FILES = $(shell find $(LINTED) -name '*.[ch]' -o -name '*.cpp')
SHELL_FILES = $(shell grep -rlIE '^.!/.*sh$$' $(LINTED))
# Tests need no type annotations.
TYPED_FILES = $(shell find $(filter-out tests,$(LINTED)) -name '*.py')

.PHONY: all setup venv demo test unit sanitize fuzz bench tools lint format docs install wheel tarball clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/lightmill $(BUILD)/liblightmill.so $(PLUGIN)

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/obj/%.cpp.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(COMMON) $(CXXFLAGS) -c $< -o $@

define kernel_rule
$(BUILD)/obj/%.c.$(1).o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) -DLM_KERNEL_BUILD -ffp-contract=fast $(FLAGS_$(1)) -c $$< -o $$@
endef
$(foreach set,$(KERNEL_SETS),$(eval $(call kernel_rule,$(set))))

# The folders are prerequisites too, so that a removed file is noticed.
$(BUILD)/obj/configs.c: scripts/embed-configs $(wildcard configs configs/*.yaml)
$(BUILD)/obj/recipes.c: scripts/list-recipes $(wildcard gen/recipes gen/recipes/*.c)
$(BUILD)/obj/configs.c $(BUILD)/obj/recipes.c:
	@mkdir -p $(@D)
	$(filter scripts/%,$^) $(sort $(filter %.yaml %.c,$^)) >$@

$(BUILD)/obj/configs.o $(BUILD)/obj/recipes.o: %.o: %.c
	$(COMPILE) -c $< -o $@

$(patsubst %,$(BUILD)/obj/audit/%.c.o,page_shell report_page review): $(wildcard audit/page/*)

$(BUILD)/internal.a: $(OBJECTS)
	$(RM) $@
	$(AR) rcsPT $@ $^

$(BUILD)/lightmill: $(CLI_OBJECTS) $(BUILD)/internal.a
	$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/liblightmill.so: $(OBJECTS) api/lightmill.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,api/lightmill.map $(OBJECTS) \
	    $(LIBRARIES) -o $@
	ln -sf $(@F) $(@D)/$(SONAME)

# Linked to zstd alone, so that it loads into any program's own HDF5.
$(PLUGIN): $(PLUGIN_SOURCES:%=$(BUILD)/obj/%.o)
	@mkdir -p $(@D)
	$(LINK) -shared $^ -lzstd -o $@

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.c.o $(BUILD)/internal.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -lcmocka -o $@

$(BUILD)/bench/%: $(BUILD)/obj/bench/%.c.o $(BUILD)/internal.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

setup:
	scripts/install-packages

venv: setup
	scripts/make-venv $(VENV)

demo: setup
	$(MAKE) $(JOBS) all
	scripts/demo $(BUILD)

# Without kept bytecode, each test that starts Python would compile PyTorch again.
test: setup
	$(MAKE) $(JOBS) --assume-old=setup venv all $(UNIT_TESTS)
	$(MAKE) unit
	PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=$(abspath $(BUILD))/bytecode LIGHTMILL_BUILD=$(BUILD) \
	    $(VENV)/bin/python -m pytest -n $(shell nproc) --maxprocesses 8 --dist loadfile

unit: $(UNIT_TESTS)
	set -e; for test in $^; do $(EMULATOR) $$test; done

sanitize: setup
	$(MAKE) $(JOBS) unit BUILD=$(BUILD)/sanitize \
	    CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

# The parsers are built again by clang, for libFuzzer. The usual archive gives all else.
FUZZ_SECONDS ?= 20
FUZZ_FLAGS := -O1 -g1 -fopenmp -Wno-pass-failed \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -fno-sanitize=function,vptr
FUZZED := $(filter-out $(KERNELS),$(wildcard tests/fuzz/*.c formats/*.c formats/*.cpp \
    $(addsuffix *.c,$(addprefix core/,image letters options primaries text) \
    $(addprefix splits/,exclude names rules sheet source) \
    $(addprefix store/,chunk corpus fields manifest mix_file plan reader zstd_frame) \
    $(addprefix matting/ensemble_,decisions folder) $(addprefix relight/,face/fit_json face/model face/subject folder pack relit) \
    $(addprefix gen/,config paired/files phone/mosaic_table phone/policy_log))))

$(BUILD)/obj/fuzz/%.o: %
	@mkdir -p $(@D)
	clang $(if $(filter %.cpp,$<),-std=c++17,-std=c11) $(INCLUDES) -MMD -MP $(FUZZ_FLAGS) -c $< -o $@

# Linked as C, so that `new` throws when memory is refused, where ASan's own would abort.
$(BUILD)/fuzz/fuzz: $(FUZZED:%=$(BUILD)/obj/fuzz/%.o) $(BUILD)/internal.a
	@mkdir -p $(@D)
	clang $(FUZZ_FLAGS) $^ $(LIBRARIES) -o $@

fuzz: venv
	scripts/install-packages clang libclang-rt-dev
	$(MAKE) $(JOBS) $(BUILD)/fuzz/fuzz
	$(VENV)/bin/python tests/fuzz/run.py $(BUILD)/fuzz/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

tools: $(TOOLS)

bench: venv
	scripts/install-packages libllvm19 openimageio-tools
	$(MAKE) $(JOBS) all tools
	LIGHTMILL_BUILD=$(BUILD) $(VENV)/bin/python bench/run.py

# The analyser's own limit for a function, 225,000 nodes, makes it four times as slow.
TIDY_FLAGS = -fopenmp $(INCLUDES) $(WARNINGS) -Xclang -analyzer-config -Xclang max-nodes=50000

tidy/%.c:
	clang-tidy --quiet $*.c -- -std=c11 -Iapi $(TIDY_FLAGS)

tidy/%.cpp:
	clang-tidy --quiet $*.cpp -- -std=c++17 $(TIDY_FLAGS)

lint: venv
	clang-format --dry-run --Werror $(C_FILES)
	$(MAKE) $(JOBS) -s -k $(addprefix tidy/,$(filter-out %.h,$(C_FILES)))
	shellcheck $(SHELL_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy $(TYPED_FILES)

format:
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format

docs: $(BUILD)/lightmill
	python3 scripts/reference.py $< >$(BUILD)/reference.md
	mv $(BUILD)/reference.md docs/reference.md

install: all
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/lightmill
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" api/lightmill.h
	install -D -t "$(DESTDIR)$(PREFIX)/lib/lightmill/plugin" $(PLUGIN)
	install $(BUILD)/liblightmill.so "$(DESTDIR)$(PREFIX)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(PREFIX)/lib/liblightmill.so"
	cd "$(DESTDIR)$(PREFIX)" && \
	    install -d lib/pkgconfig share/bash-completion/completions share/zsh/site-functions
	sed 's|@VERSION@|$(VERSION)|' api/lightmill.pc.in >"$(DESTDIR)$(PREFIX)/lib/pkgconfig/lightmill.pc"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/lightmill" LICENSE docs/example.c
	$(BUILD)/lightmill manual --out "$(DESTDIR)$(PREFIX)/share/man/man1"
	$(BUILD)/lightmill completion bash >"$(DESTDIR)$(PREFIX)/share/bash-completion/completions/lightmill"
	$(BUILD)/lightmill completion zsh >"$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_lightmill"

# auditwheel adds the libraries that lightmill links to, so that the wheel needs none installed.
wheel: venv
	$(MAKE) $(JOBS) all
	$(RM) -r $(BUILD)/wheel
	scripts/gather-licences $(BUILD)/lightmill $(BUILD)/wheel/licences
	LIGHTMILL_BUILD=$(BUILD) LIGHTMILL_LICENCES=$(BUILD)/wheel/licences \
	    $(VENV)/bin/pip wheel -q --no-deps -w $(BUILD)/wheel/bare .
	PATH="$(abspath $(VENV))/bin:$$PATH" auditwheel repair -w $(BUILD)/wheel $(BUILD)/wheel/bare/*

TARBALL := lightmill-$(VERSION)-linux-$(shell uname -m)

tarball: setup
	$(RM) -r $(BUILD)/$(TARBALL)
	$(MAKE) $(JOBS) install DESTDIR= PREFIX=$(BUILD)/$(TARBALL)
	scripts/make-relocatable $(BUILD)/$(TARBALL)
	tar -C $(BUILD) --owner=0 --group=0 -czf $(BUILD)/$(TARBALL).tar.gz $(TARBALL)

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
