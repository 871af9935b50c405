use std::process::ExitCode;

fn main() -> ExitCode {
    schemaward::run(std::env::args_os())
}
