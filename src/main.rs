//! The `duetime` command.

fn main() -> std::process::ExitCode {
    duetime::cli::main()
}
