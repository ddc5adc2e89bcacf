//! Reads durations such as `1h30m` or `7d`, and prints ages as kubectl does.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};

/// This is Go's limit, which also keeps sums with a clock reading from overflowing.
const LONGEST: Duration = Duration::from_nanos(i64::MAX as u64);

pub fn parse(text: &str) -> Result<Duration, &'static str> {
    const FORM: &str = "write a duration with its unit, such as 90s, 1h30m or 7d";
    // Go, and so kubectl, takes a zero without a unit.
    if text == "0" {
        return Ok(Duration::ZERO);
    }
    let span: Span = text.parse().map_err(|_| FORM)?;
    let signed = span.to_duration(SpanRelativeTo::days_are_24_hours()).map_err(|_| FORM)?;
    let duration = Duration::try_from(signed).map_err(|_| "a duration cannot be negative")?;
    if duration > LONGEST {
        return Err("a duration cannot exceed 292 years");
    }
    Ok(duration)
}

/// kubectl's `--request-timeout` also takes a bare number.
pub fn parse_or_seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse::<u32>().map_or_else(|_| parse(text), |seconds| Ok(Duration::from_secs(seconds.into())))
}

pub fn age(created: Timestamp, now: Timestamp) -> String {
    human(now.duration_since(created).as_secs().try_into().unwrap_or(0))
}

/// Prints two or three significant figures, as kubectl's AGE column does.
fn human(seconds: u64) -> String {
    let minutes = seconds / 60;
    let hours = seconds / 3600;
    let days = seconds / 86400;
    let pair = |major: u64, unit: char, minor: u64, minor_unit: char| match minor {
        0 => format!("{major}{unit}"),
        _ => format!("{major}{unit}{minor}{minor_unit}"),
    };
    match (minutes, hours, days) {
        (..2, _, _) => format!("{seconds}s"),
        (..10, _, _) => pair(minutes, 'm', seconds % 60, 's'),
        (_, ..3, _) => format!("{minutes}m"),
        (_, ..8, _) => pair(hours, 'h', minutes % 60, 'm'),
        (_, _, ..2) => format!("{hours}h"),
        (_, _, ..8) => pair(days, 'd', hours % 24, 'h'),
        (_, _, ..730) => format!("{days}d"),
        (_, _, ..2920) => pair(days / 365, 'y', days % 365, 'd'),
        _ => format!("{}y", days / 365),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_go_durations_and_days() {
        for (text, millis) in
            [("0", 0), ("90s", 90_000), ("1h0m0s", 3_600_000), ("1.5m", 90_000), ("250ms", 250), ("7d", 604_800_000)]
        {
            assert_eq!(parse(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "5", "-5m", "m", "1h30", "1.2.3s", "1e3s", "1mo", "1h ago", "9999999h", "é"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn prints_ages_like_kubectl() {
        for (seconds, text) in [
            (0, "0s"),
            (119, "119s"),
            (125, "2m5s"),
            (600, "10m"),
            (10_860, "3h1m"),
            (169_200, "47h"),
            (176_400, "2d1h"),
            (3_542_400, "41d"),
            (63_158_400, "2y1d"),
        ] {
            assert_eq!(human(seconds), text);
        }
    }
}
