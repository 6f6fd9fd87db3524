name: hetzner
description: Talos on Hetzner Cloud, booted from user data behind a load balancer.
runtime: nodejs
