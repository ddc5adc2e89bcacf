//! The columns of the table of objects.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::row::Row;
use crate::duration;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Column {
    #[value(skip)]
    Time,
    Context,
    Kind,
    Namespace,
    Name,
    Node,
    Status,
    Result,
    Age,
    Owners,
    Finalizers,
    Uid,
    Reason,
}

impl Column {
    pub(super) fn text(self, row: Row<'_>, now: Timestamp) -> Option<String> {
        let object = row.object;
        match self {
            Self::Time => Some(format!("{now:.0}")),
            Self::Context => row.context.map(Into::into),
            Self::Kind => Some(object.kind.label()),
            Self::Namespace => object.namespace.as_deref().map(Into::into),
            Self::Name => Some(object.name.to_string()),
            Self::Node => object.node().map(Into::into),
            Self::Status => Some(<&str>::from(row.status).into()),
            Self::Result => row.outcome.map(|outcome| <&str>::from(outcome).into()),
            Self::Age => object.created.map(|created| duration::age(created, now)),
            Self::Owners => Some(
                object
                    .owners
                    .iter()
                    .map(|owner| format!("{}/{}", owner.kind, owner.name))
                    .collect::<Vec<_>>()
                    .join(","),
            ),
            Self::Finalizers => Some(object.finalizers.join(",")),
            Self::Uid => Some(object.uid.to_string()),
            Self::Reason => Some(row.reason()),
        }
    }

    /// Sorts by this column. Rows that are alike in it keep their order.
    pub(super) fn sort(self, rows: &mut [Row<'_>], now: Timestamp) {
        match self {
            Self::Age => rows.sort_by_key(|row| Reverse(row.object.created)),
            _ => rows.sort_by_cached_key(|&row| self.text(row, now)),
        }
    }
}
