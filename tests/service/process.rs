//! Starts the real binary, and watches it from outside.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Only a hang should reach this, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// How a server is started.
#[derive(Default)]
pub struct Launch {
    wrapper: Vec<String>,
    arguments: Vec<String>,
}

impl Launch {
    /// More arguments to `kankei serve`.
    pub fn arguments(self, arguments: &[&str]) -> Self {
        Self { arguments: arguments.iter().map(|&argument| argument.into()).collect(), ..self }
    }

    /// A command that is given the server's command line, and becomes the server.
    pub fn under(wrapper: &[&str]) -> Self {
        Self { wrapper: wrapper.iter().map(|&word| word.into()).collect(), ..Self::default() }
    }

    /// A server and its address, or all that it said before it gave up.
    pub fn serve(&self, data: &Path) -> Result<(Process, String), String> {
        let mut command = kankei(&self.wrapper);
        command.env("KANKEI_LISTEN", "127.0.0.1:0").env("KANKEI_DATA", data);
        command.arg("serve").args(&self.arguments).stdin(Stdio::null()).stderr(Stdio::piped());
        let mut process = Process { child: command.spawn().unwrap(), log: Arc::default() };
        let (stderr, log) = (process.child.stderr.take().unwrap(), process.log.clone());
        let (sender, lines) = mpsc::channel();
        // The log is drained to its end, and the test runner shows it if the test fails.
        std::thread::spawn(move || {
            for line in BufReader::new(stderr).lines().map_while(Result::ok) {
                eprintln!("{line}");
                log.lock().extend([&line, "\n"]);
                sender.send(line).ok();
            }
        });
        while let Ok(line) = lines.recv_timeout(PATIENCE) {
            if let Some((_, rest)) = line.split_once("listening on ") {
                return Ok((process, rest.split([' ', '"']).next().unwrap().to_owned()));
            }
        }
        assert_eq!(process.exit_code(), Some(1), "{}", process.log());
        Err(process.log())
    }
}

/// A running server, which is killed on drop.
pub struct Process {
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// What it has written to its standard error so far.
    pub fn log(&self) -> String {
        self.log.lock().clone()
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    /// Waits for it to end by itself.
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the server ends", || self.child.try_wait().unwrap()).code()
    }

    /// The most memory that it has had, in MiB.
    pub fn peak_memory(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The binary, without any settings from the developer's environment.
pub fn kankei(wrapper: &[String]) -> Command {
    let mut words = wrapper.iter().map(String::as_str).chain([env!("CARGO_BIN_EXE_kankei")]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("KANKEI_") {
            command.env_remove(name);
        }
    }
    command
}

/// Tries until there is a result.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
