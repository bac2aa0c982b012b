# make BUILD=dir CAWAIT=tool   builds dir/micro-NAME and dir/echo-NAME for each peer whose toolchain is present.
BUILD   ?= $(or $(TMPDIR),/tmp)/cawait-peers-$(shell id -u)
OPT     ?= -O2
GCC     ?= gcc
GXX     ?= g++
CLANGXX ?= $(or $(shell ls /usr/bin/clang++-[0-9]* 2>/dev/null | sort -V | tail -1),clang++)
CLANG   ?= $(subst clang++,clang,$(CLANGXX))
CAWAIT  ?= cawait
PYTHON  ?= /usr/bin/python3
# A directory of unpacked crates. Set it empty to use crates.io.
CRATES  ?= /usr/share/cargo/registry

B := $(abspath $(BUILD))
works  = $(shell ($1) >/dev/null 2>&1 && echo y)
header = $(call works,$1 -E -include $2 - </dev/null)
peer   = $(if $1,$(addprefix $B/,$2),$(warning skipping $2: toolchain missing))

all: $B/load $B/micro-c-gcc $B/echo-epoll $B/micro-cawait $B/echo-cawait \
  $(call peer,$(call works,$(CLANG) --version),micro-c-clang micro-cawait-clang) \
  $(call peer,$(call header,$(GXX) -std=c++20 -xc++,coroutine),micro-cpp-gcc) \
  $(call peer,$(call header,$(CLANGXX) -std=c++20 -xc++,coroutine),micro-cpp-clang) \
  $(call peer,$(call header,$(GXX) -xc++,boost/context/fiber.hpp),micro-boost) \
  $(call peer,$(call works,cargo --version $(if $(CRATES),&& ls -d $(CRATES)/tokio-1*)),micro-tokio echo-tokio) \
  $(call peer,$(call works,go version),micro-go echo-go) \
  $(call peer,$(call works,$(PYTHON) -c 'import uvloop; from asyncio import timeout'),micro-uvloop echo-uvloop) \
  $(call peer,$(call works,$(GCC) -E -xc -include liburing.h - </dev/null | grep prep_recv_multishot),echo-uring) \
  $(call peer,$(call header,$(GCC) -xc,uv.h),echo-libuv) \
  $(call peer,$(call header,$(GXX) -xc++,asio/version.hpp),echo-asio)

$B: ; mkdir -p $@
$B/load: echo/load.c | $B ; $(GCC) $(OPT) -Wall $< -o $@
$B/%-cawait: %/cawait.c always | $B ; CAWAIT_CC=$(GCC) $(CAWAIT) cc $(OPT) -Wall $< -o $@
$B/%-cawait-clang: %/cawait.c always | $B ; CAWAIT_CC=$(CLANG) $(CAWAIT) cc $(OPT) -Wall $< -o $@
$B/micro-c-gcc: micro/machines.c | $B ; $(GCC) $(OPT) -Wall $< -o $@
$B/micro-c-clang: micro/machines.c | $B ; $(CLANG) $(OPT) -Wall $< -o $@
$B/micro-cpp-gcc: micro/coroutines.cpp | $B ; $(GXX) $(OPT) -Wall -std=c++20 -fno-exceptions $< -o $@
$B/micro-cpp-clang: micro/coroutines.cpp | $B ; $(CLANGXX) $(OPT) -Wall -std=c++20 -fno-exceptions $< -o $@
$B/micro-boost: micro/fibers.cpp | $B ; $(GXX) $(OPT) -Wall -std=c++20 -DNDEBUG $< -o $@ -l:libboost_context.a
$B/echo-epoll: echo/epoll.c | $B ; $(GCC) $(OPT) -Wall $< -o $@
$B/echo-uring: echo/uring.c | $B ; $(GCC) $(OPT) -Wall $< -o $@ -luring
$B/echo-libuv: echo/libuv.c | $B ; $(GCC) $(OPT) -Wall $< -o $@ -luv
$B/echo-asio: echo/asio.cpp | $B ; $(GXX) $(OPT) -std=c++20 -DNDEBUG $< -o $@ -pthread
$B/%-go: %/goroutines.go | $B ; GOCACHE=$B/go-cache CGO_ENABLED=0 go build -o $@ $<
$B/%-uvloop: %/aio.py | $B ; { echo '#!$(shell command -v $(PYTHON))'; cat $<; } >$@ && chmod +x $@

$B/micro-tokio $B/echo-tokio &: Cargo.toml micro/tokio.rs echo/tokio.rs
	mkdir -p $B/rust && cp Cargo.toml $B/rust && cp micro/tokio.rs $B/rust/micro.rs && cp echo/tokio.rs $B/rust/echo.rs
	cd $B/rust && cargo build --quiet --release --target-dir target $(if $(CRATES),--offline \
	  --config 'source.crates-io.replace-with="local"' --config 'source.local.directory="$(CRATES)"')
	cp $B/rust/target/release/micro $B/micro-tokio && cp $B/rust/target/release/echo $B/echo-tokio

.PHONY: all always
