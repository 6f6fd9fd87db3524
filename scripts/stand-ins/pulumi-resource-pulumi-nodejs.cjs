#!/usr/bin/env node
// Stands in for the launcher of the dynamic provider, which is part of the program's own @pulumi/pulumi.
require(require.resolve("@pulumi/pulumi/cmd/dynamic-provider", { paths: [process.cwd()] }));
