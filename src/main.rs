//! The `kankei` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Failures can be injected only into the binary that `cargo test` builds.
    let _failpoints = fail::has_failpoints().then(fail::FailScenario::setup);
    kankei::cli::main()
}
