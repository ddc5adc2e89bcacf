//! The program under its own name.

fn main() -> std::process::ExitCode {
    nrt_gc::main()
}
