//! Faults and races, each over both versions of HTTP.

#![expect(clippy::duplicate_mod, reason = "that is how each test runs twice")]

#[path = "."]
mod http1 {
    const HTTP: http::Version = http::Version::HTTP_11;

    mod blocked_output;
    mod one_shot;
    mod races;
    mod watch;
}

#[path = "."]
mod http2 {
    const HTTP: http::Version = http::Version::HTTP_2;

    mod blocked_output;
    mod one_shot;
    mod races;
    mod watch;
}
