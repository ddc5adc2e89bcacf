//! The flags that several subcommands share: which objects, how to judge them, and how to print them.

use std::time::Duration;

use clap::Args;

use super::{
    kinds::KindsParser,
    values::{FormatParser, not_blank},
};
use crate::{
    duration,
    orphan::{CATALOG, Filter, Origin, Overrides, Rule},
    output::{Format, Layout},
    scan::Scope,
};

/// Which objects to read.
#[derive(Args)]
#[command(next_help_heading = "Objects")]
pub struct Objects {
    /// The built-in kinds to look at, separated by commas: `known` for all that the cluster has, `all` for nrt, nodefeature and lease, or any that `discover` shows as collect or report [default: nrt]
    #[arg(long, value_delimiter = ',', value_parser = KindsParser, hide_possible_values = true)]
    kinds: Vec<Rules>,

    /// Another per-node kind, as PLURAL.GROUP=name, PLURAL.GROUP=label:KEY or PLURAL.GROUP=field:PATH; repeatable. Without --kinds it replaces the default
    #[arg(long = "rule", value_name = "RULE")]
    rules: Vec<Rule>,

    /// Only objects with these labels, such as app=nfd,tier!=test
    #[arg(short = 'l', long, value_parser = not_blank)]
    selector: Option<String>,

    /// Only this namespace, for kinds that have one
    #[arg(short, long, value_parser = not_blank)]
    namespace: Option<String>,

    /// Every namespace, which is the default; overrides --namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,

    /// List this many objects a request; 0 for no paging [default: 500, growing while pages are small and quick]
    #[arg(long, alias = "list-size", value_name = "N")]
    pub chunk_size: Option<u32>,
}

/// This alias is needed because clap takes `Vec<Vec<T>>` for values that are grouped by occurrence.
type Rules = Vec<Rule>;

/// Which objects to read, and which of them count as orphans.
#[derive(Args)]
#[command(next_help_heading = "Objects")]
pub struct Selection {
    #[command(flatten)]
    pub objects: Objects,

    /// Only objects created at least this long ago, such as 12h or 7d
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, allow_hyphen_values = true)]
    older_than: Option<Duration>,

    /// Treat a missing node as gone even while its Lease is being renewed
    #[arg(long)]
    ignore_heartbeat: bool,

    /// Lift the guards on the --rule for this resource, and no others; repeatable
    #[arg(long, value_name = "PLURAL.GROUP", value_parser = |text: &str| not_blank(&text.to_ascii_lowercase()))]
    trust_rule: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table", value_parser = FormatParser::all(), ignore_case = true)]
    output: Format,

    /// Print tables without their header line
    #[arg(long)]
    no_headers: bool,
}

impl Objects {
    /// Whether the user has said which namespaces are meant.
    pub fn names_namespaces(&self) -> bool {
        self.namespace.is_some() || self.all_namespaces
    }

    pub fn scope(&self, nodes: &[String], older_than: Option<Duration>) -> Scope {
        Scope {
            rules: self.rules(),
            selector: self.selector.clone(),
            namespace: self.namespace.clone().filter(|_| !self.all_namespaces),
            filter: Filter {
                nodes: nodes.iter().map(|node| node.as_str().into()).collect(),
                older_than,
                holds_reported: false,
            },
            is_default: self.is_default(),
            ..Scope::default()
        }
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

    fn is_default(&self) -> bool {
        self.kinds.is_empty() && self.rules.is_empty()
    }

    fn rules(&self) -> Vec<Rule> {
        let default = CATALOG.first().filter(|_| self.is_default()).map(|entry| Rule::built_in(entry, Origin::Named));
        let given = || self.kinds.iter().flatten().chain(&default).chain(&self.rules);
        let mut rules = Vec::new();
        for rule in given() {
            let gives_way = given().any(|other| other.same_resource(rule) && takes_the_place_of(other, rule));
            if !gives_way && !rules.contains(rule) {
                rules.push(rule.clone());
            }
        }
        rules
    }
}

impl Selection {
    pub fn scope(&self, nodes: &[String], allow_all: bool) -> Scope {
        let overrides = Overrides { allow_all, trusted: self.trust_rule.clone() };
        Scope { ignore_heartbeat: self.ignore_heartbeat, overrides, ..self.objects.scope(nodes, self.older_than) }
    }

    fn check_trust(&self) -> Result<(), String> {
        let has_rule = |resource: &&String| self.objects.rules.iter().any(|rule| rule.to_string() == **resource);
        let stray = self.trust_rule.iter().find(|resource| !has_rule(resource));
        stray.map_or(Ok(()), |resource| {
            Err(format!("--trust-rule {resource} names no --rule; give the PLURAL.GROUP of one"))
        })
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        self.check_trust().and(self.objects.validate())
    }
}

impl Output {
    pub fn layout(&self) -> Layout {
        Layout { format: self.output, headers: !self.no_headers }
    }
}

fn takes_the_place_of(one: &Rule, other: &Rule) -> bool {
    match other.origin {
        Origin::Known => one.origin != Origin::Known,
        // A rule replaces the same kind in `--kinds`, which is how a `report` kind gets deleted.
        Origin::Named => one.is_explicit() && one.source == other.source,
        Origin::Explicit => false,
    }
}
