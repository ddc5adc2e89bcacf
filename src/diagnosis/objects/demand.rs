//! What a claim, or a StatefulSet's template for one, asks of its volume.

use k8s_openapi::api::core::v1::VolumeResourceRequirements;
use serde::{Deserialize, de::IgnoredAny};

use super::resources::thousandths;

#[derive(Default, Deserialize)]
#[serde(from = "WireDemand")]
pub struct Demand {
    pub class: Option<Box<str>>,
    /// This is in thousandths of a byte. A quantity that cannot be read counts as more than any volume has.
    pub(super) size: u64,
    pub(super) is_block: bool,
    pub(super) access_modes: Box<[Box<str>]>,
    /// Whether it selects its volume by labels.
    pub has_selector: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireDemand {
    storage_class_name: Option<Box<str>>,
    resources: Option<VolumeResourceRequirements>,
    volume_mode: Option<Box<str>>,
    access_modes: Option<Box<[Box<str>]>>,
    selector: Option<IgnoredAny>,
}

impl From<WireDemand> for Demand {
    fn from(wire: WireDemand) -> Self {
        let size = wire.resources.and_then(|resources| resources.requests?.remove("storage"));
        Demand {
            class: wire.storage_class_name,
            size: size.map_or(0, |size| thousandths(&size.0).unwrap_or(u64::MAX)),
            is_block: wire.volume_mode.as_deref() == Some("Block"),
            access_modes: wire.access_modes.unwrap_or_default(),
            has_selector: wire.selector.is_some(),
        }
    }
}
