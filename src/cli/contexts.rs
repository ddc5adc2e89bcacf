//! The flags that ask for several clusters at once.

use anyhow::{Result, ensure};
use clap::Args;

use super::values::not_blank;
use crate::{
    connect::{Flags, Kubeconfig, Section},
    output::{Format, Layout},
};

#[derive(Args)]
#[command(next_help_heading = "Several clusters")]
pub struct Contexts {
    /// Every context of the kubeconfig, in one table
    #[arg(long, conflicts_with = "contexts")]
    all_contexts: bool,

    /// These contexts, separated by commas, in one table
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = not_blank)]
    contexts: Vec<String>,
}

/// The same flags, which a command that writes takes only to say why it will not.
#[derive(Args)]
pub struct NoContexts {
    #[arg(long, hide = true)]
    all_contexts: bool,

    #[arg(long, hide = true)]
    contexts: Vec<String>,
}

impl Contexts {
    pub fn are_several(&self) -> bool {
        self.all_contexts || !self.contexts.is_empty()
    }

    /// The names of the contexts to read, sorted and without repeats.
    pub fn names(&self, flags: &Flags) -> Result<Vec<String>> {
        let mut names = self.contexts.clone();
        if self.all_contexts {
            names.extend(Kubeconfig::load(flags.kubeconfig.as_deref())?.names(Section::Context).map(Into::into));
            ensure!(!names.is_empty(), "the kubeconfig has no contexts; set KUBECONFIG or pass --kubeconfig");
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    pub(super) fn validate(&self, flags: &Flags, layout: Layout) -> Result<(), String> {
        match flags.for_one_cluster().filter(|_| self.are_several()) {
            Some(flag) => {
                Err(format!("{flag} is for one cluster; leave out either it or the flag for several contexts"))
            }
            None if self.are_several() && layout.format == Format::Name => {
                Err("-o name does not say which cluster a name is in; use -o json, or --context".into())
            }
            None => Ok(()),
        }
    }
}

impl NoContexts {
    pub(super) fn validate(&self) -> Result<(), String> {
        if self.all_contexts || !self.contexts.is_empty() {
            return Err(
                "this command writes to one cluster at a time, so that one mistake cannot reach a whole fleet; \
                        run it once for each --context"
                    .into(),
            );
        }
        Ok(())
    }
}
