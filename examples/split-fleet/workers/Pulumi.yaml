name: split-fleet-workers
description: One pool of a fleet's workers. Each pool is a stack of this project.
runtime: nodejs
