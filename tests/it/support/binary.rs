use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tempfile::TempDir;

/// The real binary, with a scratch folder as its working directory and home.
pub struct Installation {
    folder: TempDir,
}

/// A running `munin serve`. Dropping it is `kill -9`.
pub struct Process {
    child: Child,
    log: PathBuf,
    /// Without a base path.
    pub url: String,
}

impl Installation {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    /// With the project `team`, and a key for it that may write without a budget.
    pub fn with_team() -> (Self, String) {
        let munin = Self::new();
        munin.run(&["project", "create", "team"]);
        let key =
            munin.run(&["key", "create", "team", "agent", "--role", "write", "--budget", "0"]);
        (munin, key.trim().to_owned())
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn data(&self) -> PathBuf {
        self.path().join("munin-data")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_munin"));
        command
            .args(args)
            .env_clear()
            .env("HOME", self.path())
            .current_dir(self.path())
            .stdin(Stdio::null());
        command
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The stderr of a command that must fail.
    #[track_caller]
    pub fn fail(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(!output.status.success(), "{args:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Serves on a free port.
    pub async fn serve(&self, args: &[&str]) -> Process {
        self.spawn(self.command(&[&["serve", "--listen", "127.0.0.1:0"], args].concat())).await
    }

    /// Starts a command that serves, and waits until it has greeted.
    pub async fn spawn(&self, mut command: Command) -> Process {
        let log = self.path().join("server.log");
        let child = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        let mut process = Process { child, log, url: String::new() };
        for _ in 0..12_000 {
            let log = process.log();
            if let Some((_, rest)) =
                log.split_once("listening").filter(|_| log.contains("Munin is running"))
            {
                let address = &rest[rest.find("127.0.0.1:").unwrap()..];
                process.url = format!("http://{}", address.split([' ', '"']).next().unwrap());
                return process;
            }
            assert!(process.child.try_wait().unwrap().is_none(), "the server ended: {log}");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("the server did not start: {}", process.log());
    }
}

impl Process {
    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Sends SIGTERM, and returns how it ended and its log.
    pub async fn terminate(mut self) -> (ExitStatus, String) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -TERM {}", self.child.id())])
                .status()
                .unwrap()
                .success()
        );
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return (status, self.log());
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
