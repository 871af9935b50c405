use std::process::ExitCode;

// Parsing is mostly small allocations from several threads, which the system allocator serves slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    schemaward::run(std::env::args_os())
}
