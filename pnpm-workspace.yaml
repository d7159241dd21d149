packages:
  - packages/*
# Nothing here needs its install script: binaries come inside the packages.
ignoredBuiltDependencies:
  - cpu-features
  - esbuild
  - protobufjs
  - ssh2
