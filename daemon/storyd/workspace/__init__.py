"""The outside: disk, watcher, the compiler and other child processes."""
