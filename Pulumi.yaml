name: quickstart
description: Configures a control plane and a worker. `npm start` runs it against simulated nodes.
runtime: nodejs
main: examples/quickstart/index.ts
