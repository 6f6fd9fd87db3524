name: aws
description: Talos on EC2 in three zones, booted from user data behind a load balancer.
runtime: nodejs
