//! The name that `kubectl nrt-gc` runs.

fn main() -> std::process::ExitCode {
    nrt_gc::main()
}
