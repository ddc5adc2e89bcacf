//! Runs the plugin on a pseudo-terminal of 40 lines.

use std::{
    fs::File,
    io::{Read, Write},
    sync::{Arc, Mutex},
    thread,
};

use nix::pty::{Winsize, openpty};

use super::{eventually, holds_in_time, process::Process, shell::Shell};

pub struct Terminal {
    pub process: Process,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
    device: File,
}

impl Terminal {
    pub fn run(shell: &Shell, args: &str) -> Self {
        Terminal::script(shell, &format!("kubectl nrt-gc {args}"), 120)
    }

    /// Runs one command as it would be typed.
    pub fn script(shell: &Shell, line: &str, columns: u16) -> Self {
        let pty = openpty(&Winsize { ws_row: 40, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let device = || pty.slave.try_clone().unwrap();
        let process = Process::spawn_with(shell.command("/bin/sh").args(["-c", &format!("exec {line}")]), |command| {
            _ = command.stdin(device()).stdout(device()).stderr(device())
        });
        let (keyboard, screen) = (File::from(pty.master), Arc::new(Mutex::new(Vec::new())));
        let (mut display, shown) = (keyboard.try_clone().unwrap(), Arc::clone(&screen));
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Terminal { process, keyboard, screen, device: pty.slave.into() }
    }

    fn screen(&self) -> String {
        String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned()
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        assert!(holds_in_time(|| self.screen().contains(text)), "no {text:?} in {:?}", self.screen());
        self.screen()
    }

    /// Answers yes to any prompt, and returns all that was shown once the command has ended well.
    #[track_caller]
    pub fn agree_and_finish(mut self) -> String {
        assert!(holds_in_time(|| self.screen().contains("[y/N]") || self.process.exited().is_some()));
        if self.process.exited().is_none() {
            self.answer("y\r");
        }
        assert!(holds_in_time(|| self.process.exited().is_some()), "{}", self.screen());
        // This follows all that the command wrote, so the screen is whole once it shows.
        self.device.write_all(b"\0").unwrap();
        let screen = self.shows("\0").replace('\0', "");
        assert!(self.process.exited().unwrap().success(), "{screen}");
        screen
    }

    pub fn answer(&mut self, keys: &str) {
        self.shows("[y/N]");
        // Keys that arrive before the prompt reads them are the line discipline's to interpret.
        let raw = || {
            !nix::sys::termios::tcgetattr(&self.keyboard)
                .unwrap()
                .local_flags
                .contains(nix::sys::termios::LocalFlags::ICANON)
        };
        eventually("the prompt reads keys", raw);
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }
}
