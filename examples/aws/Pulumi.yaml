name: aws
description: Talos on EC2 in private subnets, booted from user data behind a load balancer.
runtime: nodejs
