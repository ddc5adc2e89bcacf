//! Lists the subcommands under two headings, which clap cannot do: those that only read, and those that change things.

use clap::{Command, builder::StyledStr};

const CHANGE_THE_CLUSTER: [&str; 4] = ["prune", "recover", "restore", "watch"];
const TEMPLATE: &str = "{about-with-newline}\n{usage-heading} {usage}\n\n{before-help}{all-args}{after-help}";

pub fn grouped(command: Command) -> Command {
    let heading = command.get_styles().get_header();
    let literal = command.get_styles().get_literal();
    let group = |title: &str, changes: bool| {
        let members = command.get_subcommands().filter(|one| CHANGE_THE_CLUSTER.contains(&one.get_name()) == changes);
        let line = |one: &Command| {
            format!("\n  {literal}{:<14}{literal:#}{}", one.get_name(), one.get_about().unwrap_or(&StyledStr::new()))
        };
        format!("{heading}{title}:{heading:#}{}", String::from_iter(members.map(line)))
    };
    let groups = [group("Commands that only read", false), group("Commands that change the cluster", true)];
    command
        .before_help(groups.join("\n\n"))
        .help_template(TEMPLATE)
        .override_usage("kubectl nrt-gc [OPTIONS] <COMMAND>")
        .mut_subcommands(|subcommand| subcommand.hide(true))
}
