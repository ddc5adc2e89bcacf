//! How much of each object to ask for, and what to do behind a gateway that mishandles the cheaper shapes.

use crate::transport::ApiError;

/// The shapes parse alike, so a server may answer with a plainer one than it was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Whole,
    Metadata,
    /// A Table without objects has a tenth of the bytes of Node metadata, but no uids or labels.
    Names,
    /// Metadata or an error, for Secrets: nothing plainer is asked for or accepted.
    OnlyMetadata,
}

impl Shape {
    pub fn accept_one(self) -> &'static str {
        match self {
            Self::Whole => "application/json",
            Self::Metadata | Self::Names => {
                "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
            }
            Self::OnlyMetadata => "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
        }
    }

    pub fn accept_list(self) -> &'static str {
        match self {
            Self::Whole => "application/json",
            Self::Metadata => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json",
            Self::OnlyMetadata => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1",
            Self::Names => {
                "application/json;as=Table;g=meta.k8s.io;v=v1,\
                 application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
            }
        }
    }

    /// Tries plainer shapes for as long as `read` is refused or its answer `is_empty`. An empty answer is suspect
    /// because some gateways, such as Teleport, drop every item that they cannot decode.
    pub async fn or_plainer<T, F: Future<Output = Result<T, ApiError>>>(
        self,
        read: impl Fn(Shape) -> F,
        is_empty: impl Fn(&T) -> bool,
    ) -> Result<T, ApiError> {
        if self == Self::OnlyMetadata {
            return read(self).await;
        }
        for shape in [Self::Names, Self::Metadata].into_iter().filter(|shape| *shape <= self) {
            match read(shape).await {
                Err(error) if error.is_refusal_of_shape() => log::debug!("{error} (asking for a plainer shape)"),
                Ok(answer) if is_empty(&answer) => {}
                result => return result,
            }
        }
        read(Self::Whole).await
    }
}
