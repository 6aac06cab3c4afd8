# yaml-language-server: $schema=packages/ci-scripts/config.schema.json
version: { from: package.json }
platform: manylinux_2_28
targets:
  cuda: "7.5;8.0;8.6;8.9;9.0;10.0;12.0+PTX"

toolchain:
  environments: [build]
  fallbackProfile: system

env:
  # By default Nx shares results between clones, and leaves a daemon running.
  NX_CACHE_DIRECTORY: .nx/cache
  NX_WORKSPACE_DATA_DIRECTORY: .nx/workspace-data
  NX_DAEMON: "false"
  NX_NO_CLOUD: "true"
  NX_TUI: "false"

build: nx run-many --target=build --exclude=native-cuda --output-style=stream-without-prefixes

parts:
  cuda:
    environments: [cuda]
    build: nx run native-cuda:build --output-style=stream-without-prefixes

profiles:
  cpu:
    parts: { cuda: { when: never } }
  cuda:
    parts: { cuda: { when: always } }
  system:
    platform: auto
    toolchain:
      source: system
      systemPackages: [g++, cmake, make, libopenblas-dev, libhwy-dev]
