name: talos-python
description: A control plane and a worker, from a Python program
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
