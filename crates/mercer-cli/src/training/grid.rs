//! The values that `--grid` lists.

use std::str::FromStr;

use mercer::internal::Sort;

/// `NAME=VALUE,VALUE,…`
#[derive(Clone, Debug)]
pub(crate) struct GridAxis {
    pub(crate) name: String,
    pub(crate) values: Vec<f64>,
}

impl FromStr for GridAxis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) =
            text.split_once('=').ok_or("give a name and its values, as in C=1,10,100")?;
        let name = match name.trim() {
            "c" => "C".into(),
            name => name.replacen("class-", "class_", 1),
        };
        if name == "class_weight" && list.contains("balanced") {
            return Self::of_balance(list);
        }
        let number = |value: &str| match value.trim().split_once('^') {
            Some((base, power)) => Some(base.parse::<f64>().ok()?.powf(power.parse().ok()?)),
            None => value.trim().parse().ok(),
        };
        let mut values = Vec::new();
        for value in list.split(',') {
            let parsed = number(value).filter(|value| !value.is_nan());
            values.push(
                parsed.ok_or_else(|| format!("{value:?} is not a number, such as 0.5 or 2^-3"))?,
            );
        }
        values.sort_rising(|&value| value);
        values.dedup();
        Ok(Self { name, values })
    }
}

impl GridAxis {
    /// The words for class weights, as the two ends of the library's `class_balance`.
    fn of_balance(list: &str) -> Result<Self, String> {
        let balance = |word: &str| match word.trim().to_lowercase().as_str() {
            "none" | "equal" | "1" => Ok(0.0),
            "balanced" => Ok(1.0),
            _ => Err(format!(
                "{word:?} cannot be combined with balanced; list none,balanced or only numbers"
            )),
        };
        let values = list.split(',').map(balance).collect::<Result<_, _>>()?;
        Ok(Self { name: "class_balance".into(), values })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_takes_numbers_and_powers() {
        let axis: GridAxis = "c=10, 2^-2,1e1,inf".parse().unwrap();
        assert_eq!((axis.name.as_str(), &axis.values[..]), ("C", &[0.25, 10.0, f64::INFINITY][..]));
        for bad in ["C", "C=", "C=1,,2", "C=nan", "C=2^x", "class_weight=3,balanced"] {
            assert!(bad.parse::<GridAxis>().is_err(), "{bad}");
        }
    }
}
