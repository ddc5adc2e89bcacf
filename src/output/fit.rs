//! Shares a terminal's width out among a table's columns.

/// This is the gap between kubectl's columns. A table that does not fit gets a narrower one.
const GAP: usize = 3;
const TIGHT_GAP: usize = 2;
const USUAL_REASON: &str = "Node not found";

/// A column's title, and what may be done to the column where room is short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Heading {
    pub title: &'static str,
    /// The width that its cells need to be of use, if they may be cut at all.
    least: Option<usize>,
    /// If the column may be left out, whether it is the first, the second or the third to go.
    dropped_as: Option<u8>,
}

impl Heading {
    pub const CONTEXT: Self = Self::cut("CONTEXT", 10);
    pub const KIND: Self = Self::cut("KIND", 20);
    pub const NAMESPACE: Self = Self { dropped_as: Some(2), ..Self::cut("NAMESPACE", 10) };
    pub const NAME: Self = Self::cut("NAME", 16);
    pub const NODE: Self = Self { dropped_as: Some(3), ..Self::cut("NODE", 16) };
    pub const AGE: Self = Self { dropped_as: Some(1), ..Self::whole("AGE") };
    /// This column gets only the room that the others leave, since a reason can move below the table.
    pub const REASON: Self = Self::whole("REASON");

    pub const fn whole(title: &'static str) -> Self {
        Heading { title, least: None, dropped_as: None }
    }

    pub const fn cut(title: &'static str, least: usize) -> Self {
        Heading { title, least: Some(least), dropped_as: None }
    }
}

pub struct Widths {
    pub columns: Vec<Fitted>,
    pub gap: usize,
}

pub struct Fitted {
    /// The column's place among all of them, some of which may have been left out.
    pub place: usize,
    pub heading: Heading,
    pub width: usize,
}

impl Widths {
    /// `needed` is the width of each column's longest cell, and `room` that of the terminal, if there is one.
    pub fn new(headings: &[Heading], needed: &[usize], room: Option<usize>) -> Self {
        let column = |(place, (&heading, &width))| Fitted { place, heading, width };
        let mut widths = Widths { columns: headings.iter().zip(needed).enumerate().map(column).collect(), gap: GAP };
        let Some(room) = room else { return widths };

        for column in widths.reasons() {
            column.width = column.heading.title.len();
        }
        if widths.total(|column| column.width) > room {
            widths.gap = TIGHT_GAP;
        }
        while widths.total(Fitted::least) > room
            && let Some(first) = widths.columns.iter().filter_map(|column| column.heading.dropped_as).min()
        {
            widths.columns.retain(|column| column.heading.dropped_as != Some(first));
        }
        // Where names are cut anyway and can spare it, the usual reason gets room in its row.
        let wanted = USUAL_REASON.len() - Heading::REASON.title.len();
        if widths.total(|column| column.width) > room && widths.total(Fitted::least) + wanted <= room {
            for column in widths.reasons() {
                column.width += wanted;
            }
        }
        for _ in room..widths.total(|column| column.width) {
            let cuttable = widths.columns.iter_mut().filter(|column| column.width > column.heading.title.len());
            let roomiest =
                cuttable.filter(|column| column.heading.least.is_some()).max_by_key(|column| column.surplus());
            if let Some(column) = roomiest {
                column.width -= 1;
            }
        }
        let spare = room.saturating_sub(widths.total(|column| column.width));
        for column in widths.reasons() {
            column.width += spare;
        }
        widths
    }

    fn reasons(&mut self) -> impl Iterator<Item = &mut Fitted> {
        self.columns.iter_mut().filter(|column| column.heading == Heading::REASON)
    }

    fn total(&self, width: impl Fn(&Fitted) -> usize) -> usize {
        self.columns.iter().map(|column| width(column) + self.gap).sum::<usize>().saturating_sub(self.gap)
    }
}

impl Fitted {
    fn least(&self) -> usize {
        self.heading.least.map_or(self.width, |least| least.min(self.width))
    }

    fn surplus(&self) -> isize {
        self.width as isize - self.heading.least.unwrap_or_default() as isize
    }
}
