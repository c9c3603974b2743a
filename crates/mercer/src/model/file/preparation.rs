//! A model's preparation, to and from the format.

use super::{curves, damaged, schema};
use crate::data::{Added, Cycle, Kind, Reading, Scaler};
use crate::data::{Affine, Indexed, Input, InputColumn, MissingSpellings, Reason, Scaling, Step};
use crate::tensors::{ArraysIn, ArraysOut};
use crate::{Error, Preparation, Result};

pub(super) fn encode(preparation: &Preparation, arrays: &mut ArraysOut) -> schema::Preparation {
    let input = match preparation.input() {
        Input::Table { columns, has_header } => {
            let columns = columns.iter().map(|InputColumn { name, step }| schema::Column {
                name: name.clone(),
                step: step.into(),
            });
            schema::Input::Table { columns: columns.collect(), has_header: *has_header }
        }
        Input::Indexed(Indexed { base, width, scales }) => {
            if let Some(scales) = scales {
                arrays.vector("scales.columns", scales.iter().map(|scale| scale.0));
                arrays.vector("scales.shift", scales.iter().map(|scale| scale.1.affine.shift));
                arrays.vector("scales.scale", scales.iter().map(|scale| scale.1.affine.scale));
            }
            schema::Input::Indexed { first_index: *base, columns: *width, scaled: scales.is_some() }
        }
    };
    let scaling = match preparation.scaling() {
        Scaling::None => schema::Scaling::None,
        Scaling::Standard => schema::Scaling::Standard,
        Scaling::Range => schema::Scaling::Range,
        Scaling::Log => schema::Scaling::Log,
        Scaling::Quantile => schema::Scaling::Quantile,
    };
    if preparation.scaling().has_curves() {
        curves::encode(preparation.input(), arrays);
    }
    let targets = preparation
        .targets()
        .iter()
        .map(|&Affine { shift, scale }| schema::Affine { shift, scale });
    let MissingSpellings { missing, not_missing } = preparation.missing().clone();
    let reading = match preparation.reading() {
        _ if matches!(input, schema::Input::Indexed { .. }) => None,
        Reading::Guessed => None,
        Reading::Either => Some(schema::Reading::Either),
        Reading::Declared => Some(schema::Reading::Declared),
    };
    let string_labels = preparation.has_string_labels();
    schema::Preparation {
        input,
        scaling,
        targets: targets.collect(),
        missing,
        not_missing,
        reading,
        string_labels,
    }
}

pub(super) fn decode(stored: schema::Preparation, arrays: &ArraysIn) -> Result<Preparation> {
    let mut input = match stored.input {
        schema::Input::Table { columns, has_header } => {
            let column =
                |c: schema::Column| Ok(InputColumn { name: c.name, step: c.step.try_into()? });
            Input::Table {
                columns: columns.into_iter().map(column).collect::<Result<_>>()?,
                has_header,
            }
        }
        schema::Input::Indexed { first_index, columns, scaled } => {
            let scales = scaled.then(|| scales(arrays)).transpose()?;
            Input::Indexed(Indexed { base: first_index, width: columns, scales })
        }
    };
    let scaling = match stored.scaling {
        schema::Scaling::None => Scaling::None,
        schema::Scaling::Standard => Scaling::Standard,
        schema::Scaling::Range => Scaling::Range,
        schema::Scaling::Log => Scaling::Log,
        schema::Scaling::Quantile => Scaling::Quantile,
    };
    if scaling.has_curves() {
        curves::decode(&mut input, arrays)?;
    }
    let targets =
        stored.targets.iter().map(|&schema::Affine { shift, scale }| Affine { shift, scale });
    let spellings = MissingSpellings { missing: stored.missing, not_missing: stored.not_missing };
    let reading = match (stored.reading, &input) {
        (None, Input::Table { .. }) => Reading::Guessed,
        (None | Some(schema::Reading::Either), _) => Reading::Either,
        (Some(schema::Reading::Declared), _) => Reading::Declared,
    };
    let preparation = Preparation::new(input, scaling).with_targets(targets.collect());
    Ok(preparation.with_missing(spellings).with_reading(reading, stored.string_labels))
}

fn scales(arrays: &ArraysIn) -> Result<Vec<(u32, Scaler)>> {
    let columns = arrays.vector("scales.columns")?;
    let (shifts, scales) = (arrays.vector("scales.shift")?, arrays.vector("scales.scale")?);
    if shifts.len() != columns.len() || scales.len() != columns.len() {
        return Err(damaged("its arrays of scales differ in length"));
    }
    let affines = shifts.into_iter().zip(scales).map(|(shift, scale)| Affine { shift, scale });
    Ok(columns.into_iter().zip(affines.map(Scaler::from)).collect())
}

impl From<&Step> for schema::Step {
    fn from(step: &Step) -> Self {
        match step {
            &Step::Number { fill, ref scaler, is_date, ref added } => {
                let Affine { shift, scale } = scaler.affine;
                let added = added.iter().map(|&added| added.into()).collect();
                Self::Number { fill, shift, scale, is_date, added }
            }
            Step::Category(levels) => Self::Category(levels.clone()),
            Step::Text => Self::Text,
            Step::Block(kind) => Self::Block(kind.name.into()),
            Step::LeftOut(reason) => Self::LeftOut(match reason {
                Reason::Target => schema::Reason::Target,
                Reason::Weights => schema::Reason::Weights,
                Reason::Dropped => schema::Reason::Dropped,
                Reason::Identifier => schema::Reason::Identifier,
                Reason::Constant => schema::Reason::Constant,
                Reason::Unused => schema::Reason::Unused,
            }),
        }
    }
}

impl TryFrom<schema::Step> for Step {
    type Error = Error;

    fn try_from(step: schema::Step) -> Result<Self> {
        Ok(match step {
            schema::Step::Number { fill, shift, scale, is_date, added } => {
                let added = added.into_iter().map(Into::into).collect();
                Self::Number { fill, scaler: Affine { shift, scale }.into(), is_date, added }
            }
            schema::Step::Category(levels) => Self::Category(levels),
            schema::Step::Text => Self::Text,
            schema::Step::Block(kind) => Self::Block(Kind::named(&kind)?),
            schema::Step::LeftOut(reason) => Self::LeftOut(match reason {
                schema::Reason::Target => Reason::Target,
                schema::Reason::Weights => Reason::Weights,
                schema::Reason::Dropped => Reason::Dropped,
                schema::Reason::Identifier => Reason::Identifier,
                schema::Reason::Constant => Reason::Constant,
                schema::Reason::Unused => Reason::Unused,
            }),
        })
    }
}

impl From<Added> for schema::Added {
    fn from(added: Added) -> Self {
        let stored = |cycle| match cycle {
            Cycle::Week => schema::Cycle::Week,
            Cycle::Year => schema::Cycle::Year,
            Cycle::Day => schema::Cycle::Day,
        };
        match added {
            Added::Missing => Self::Missing,
            Added::Cosine(cycle) => Self::Cosine(stored(cycle)),
            Added::Sine(cycle) => Self::Sine(stored(cycle)),
        }
    }
}

impl From<schema::Added> for Added {
    fn from(added: schema::Added) -> Self {
        let live = |cycle| match cycle {
            schema::Cycle::Week => Cycle::Week,
            schema::Cycle::Year => Cycle::Year,
            schema::Cycle::Day => Cycle::Day,
        };
        match added {
            schema::Added::Missing => Self::Missing,
            schema::Added::Cosine(cycle) => Self::Cosine(live(cycle)),
            schema::Added::Sine(cycle) => Self::Sine(live(cycle)),
        }
    }
}
