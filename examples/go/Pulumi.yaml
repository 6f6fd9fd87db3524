name: talos-go
description: A control plane and a worker, from a Go program
runtime: go
