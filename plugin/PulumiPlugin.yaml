requiredPulumiVersion: ">=3.277.0"
runtime:
  name: nodejs
  options:
    typescript: false
