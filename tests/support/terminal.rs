//! Runs the plugin on a pseudo-terminal of 40 lines by 120 columns.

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
}

impl Terminal {
    pub fn run(shell: &Shell, args: &str) -> Self {
        let pty = openpty(&Winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let device = || pty.slave.try_clone().unwrap();
        let process =
            Process::spawn_with(shell.command("kubectl").arg("nrt-gc").args(args.split_whitespace()), |command| {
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
        Terminal { process, keyboard, screen }
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        let screen = || String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned();
        assert!(holds_in_time(|| screen().contains(text)), "no {text:?} in {:?}", screen());
        screen()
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
