//! The flags that every subcommand shares: which objects, and how to print them.

use std::{ffi::OsStr, time::Duration};

use clap::{
    Arg, Args, Command,
    builder::{PossibleValue, StringValueParser, TypedValueParser},
};

use crate::{
    cluster::Scope,
    duration,
    orphan::{CATALOG, Entry, Filter, Rule},
    output::{Format, Layout},
};

#[derive(Args)]
pub struct Selection {
    /// The built-in kinds to look at, separated by commas [default: nrt]
    #[arg(long, value_delimiter = ',', value_parser = KindsParser, help_heading = "Objects")]
    kinds: Vec<&'static [Entry]>,

    /// Another per-node kind, as PLURAL.GROUP=name or PLURAL.GROUP=label:KEY; repeatable. Without --kinds it replaces the default
    #[arg(long = "rule", value_name = "RULE", help_heading = "Objects")]
    rules: Vec<Rule>,

    /// Only objects with these labels, such as app=nfd,tier!=test
    #[arg(short = 'l', long, value_parser = not_blank, help_heading = "Objects")]
    selector: Option<String>,

    /// Only this namespace, for kinds that have one
    #[arg(short, long, value_parser = not_blank, help_heading = "Objects")]
    namespace: Option<String>,

    /// Every namespace, which is the default; overrides --namespace
    #[arg(short = 'A', long, help_heading = "Objects")]
    all_namespaces: bool,

    /// Only objects created at least this long ago, such as 12h or 7d
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, allow_hyphen_values = true, help_heading = "Objects")]
    older_than: Option<Duration>,

    /// Treat a missing node as gone even while its Lease is being renewed
    #[arg(long, help_heading = "Objects")]
    ignore_heartbeat: bool,

    /// List this many objects a request; 0 for no paging [default: 500, or more in a list of over 5,500]
    #[arg(long, alias = "list-size", value_name = "N", help_heading = "Objects")]
    pub chunk_size: Option<u32>,

    /// The output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table", ignore_case = true, help_heading = "Output")]
    output: Format,

    /// Print tables without their header line
    #[arg(long, help_heading = "Output")]
    no_headers: bool,
}

impl Selection {
    pub fn scope(&self, nodes: &[String]) -> Scope {
        Scope {
            rules: self.rules(),
            selector: self.selector.clone(),
            namespace: self.namespace.clone().filter(|_| !self.all_namespaces),
            filter: Filter {
                nodes: nodes.iter().map(|node| node.as_str().into()).collect(),
                older_than: self.older_than,
            },
            ignore_heartbeat: self.ignore_heartbeat,
        }
    }

    pub fn layout(&self) -> Layout {
        Layout { format: self.output, headers: !self.no_headers }
    }

    /// Whether a bare `prune` would act on just the same objects.
    pub fn is_default(&self) -> bool {
        let narrowed = self.selector.is_some() || self.namespace.is_some() || self.older_than.is_some();
        self.kinds.is_empty() && self.rules.is_empty() && !narrowed && !self.ignore_heartbeat
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        let rules = self.rules();
        match rules.iter().find(|rule| rules.iter().any(|other| other.same_resource(rule) && other != *rule)) {
            Some(rule) => {
                Err(format!("{rule} is selected twice in different ways; keep one --rule or --kinds entry for it"))
            }
            None => Ok(()),
        }
    }

    fn rules(&self) -> Vec<Rule> {
        let default = &CATALOG[..usize::from(self.kinds.is_empty() && self.rules.is_empty())];
        let built_in = self.kinds.iter().copied().flatten().chain(default).map(Rule::built_in);
        let mut rules = Vec::new();
        for rule in built_in.chain(self.rules.iter().cloned()) {
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        rules
    }
}

/// A filter that is left empty by mistake would select everything.
pub(super) fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it cannot be empty; is a shell variable unset?") } else { Ok(text.into()) }
}

/// Takes every spelling of a kind, and offers the short ones in help and completion.
#[derive(Clone)]
struct KindsParser;

impl KindsParser {
    fn names() -> impl Iterator<Item = &'static str> {
        CATALOG.iter().map(|kind| kind.names[0]).chain(["all"])
    }

    fn kinds(text: String) -> Result<&'static [Entry], String> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(CATALOG);
        }
        CATALOG.iter().find(|kind| kind.is_called(text.trim())).map(std::slice::from_ref).ok_or_else(|| {
            format!(
                "choose from {}, or describe another kind with --rule",
                Self::names().collect::<Vec<_>>().join(", ")
            )
        })
    }
}

impl TypedValueParser for KindsParser {
    type Value = &'static [Entry];

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<Self::Value, clap::Error> {
        StringValueParser::new().try_map(Self::kinds).parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Self::names().map(PossibleValue::new)))
    }
}
