packages:
  - packages/*
# Nothing here needs its install script: binaries come inside the packages.
ignoredBuiltDependencies:
  - "@prisma/engines"
  - cpu-features
  - esbuild
  - prisma
  - protobufjs
  - ssh2
