//! Asks `watch` on its own port.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

/// Empty if the server closes the connection without an answer.
pub fn exchange(port: u16, request: &str) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let mut reply = String::new();
    if let Err(error) = stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut reply)) {
        assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock, "the connection was left open");
    }
    reply
}

pub fn get(port: u16, path: &str) -> String {
    exchange(port, &format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"))
}
