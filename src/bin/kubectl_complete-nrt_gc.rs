//! The name that `kubectl nrt-gc <TAB>` runs.

fn main() -> std::process::ExitCode {
    nrt_gc::main()
}
