name: quickstart
description: A cluster of four nodes. `npm start` runs it against simulated nodes.
runtime: nodejs
main: examples/quickstart/index.ts
