"""What the benchmarks share. Each script in the folder above is one benchmark, and takes `--quick`."""
