//! How much of each object to ask for, and what to do behind a gateway that mishandles the cheaper shapes.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::transport::ApiError;

/// How much of each object to ask for. They parse alike, so a server may answer with a plainer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Whole,
    Metadata,
    /// A Table without objects: a tenth of the bytes of Node metadata, but no uids or labels.
    Names,
}

impl Shape {
    pub fn accept_one(self) -> &'static str {
        match self {
            Self::Whole => "application/json",
            Self::Metadata | Self::Names => {
                "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
            }
        }
    }

    pub fn accept_list(self) -> &'static str {
        match self {
            Self::Whole => "application/json",
            Self::Metadata => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json",
            Self::Names => {
                "application/json;as=Table;g=meta.k8s.io;v=v1,\
                 application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
            }
        }
    }
}

/// For each resource, the cheapest shape that gets through, once a cheaper one has not.
#[derive(Default)]
pub struct Shapes(Mutex<HashMap<String, Shape>>);

impl Shapes {
    /// A gateway that hides the Nodes in a shape would hide other objects too, and there it would not show.
    pub fn of_every_resource(&self) -> Shape {
        self.0.lock().get("nodes").copied().unwrap_or(Shape::Names)
    }

    /// Tries plainer shapes for as long as `read` is refused, or its answer `is_suspect`.
    pub async fn read<T, F: Future<Output = Result<T, ApiError>>>(
        &self,
        resource: String,
        wanted: Shape,
        read: impl Fn(Shape) -> F,
        is_suspect: impl Fn(&T) -> bool,
    ) -> Result<T, ApiError> {
        let first = wanted.min(self.of_every_resource()).min(self.0.lock().get(&resource).copied().unwrap_or(wanted));
        for shape in [Shape::Names, Shape::Metadata].into_iter().filter(|shape| *shape <= first) {
            match read(shape).await {
                Err(error) if error.is_refusal_of_shape() => log::debug!("{error} (asking for a plainer shape)"),
                Ok(answer) if is_suspect(&answer) => {}
                result => return result.inspect(|_| self.note(resource, shape, first)),
            }
        }
        read(Shape::Whole)
            .await
            .inspect(|answer| self.note(resource, if is_suspect(answer) { first } else { Shape::Whole }, first))
    }

    fn note(&self, resource: String, worked: Shape, tried_first: Shape) {
        if worked < tried_first {
            self.0.lock().insert(resource, worked);
        }
    }
}
