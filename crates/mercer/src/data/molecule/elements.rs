//! The periodic table, as far as SMILES needs it. An element is its atomic number.

/// `*`, which stands for any atom.
pub(super) const WILDCARD: u8 = 0;
pub(super) const HYDROGEN: u8 = 1;

const SYMBOLS: &str = "* H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co \
    Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr \
    Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th \
    Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og";

/// The element that a symbol in brackets names, and whether the symbol is an aromatic one.
pub(super) fn in_brackets(symbol: &[u8]) -> Option<(u8, bool)> {
    let aromatic = symbol.first()?.is_ascii_lowercase();
    let names = |known: &str| match aromatic {
        true => known.as_bytes().eq_ignore_ascii_case(symbol),
        false => known.as_bytes() == symbol,
    };
    let element = SYMBOLS.split(' ').position(names)? as u8;
    let may_be_aromatic = matches!(element, 5..=8 | 14..=16 | 33 | 34 | 52);
    (may_be_aromatic || !aromatic).then_some((element, aromatic))
}

/// As [`in_brackets`], for an atom without them at the start of `text`, and with its length.
pub(super) fn without_brackets(text: &[u8]) -> Option<(u8, bool, usize)> {
    let element = match text {
        [b'C', b'l', ..] => return Some((17, false, 2)),
        [b'B', b'r', ..] => return Some((35, false, 2)),
        [b'*', ..] => WILDCARD,
        [b'B' | b'b', ..] => 5,
        [b'C' | b'c', ..] => 6,
        [b'N' | b'n', ..] => 7,
        [b'O' | b'o', ..] => 8,
        [b'F', ..] => 9,
        [b'P' | b'p', ..] => 15,
        [b'S' | b's', ..] => 16,
        [b'I', ..] => 53,
        _ => return None,
    };
    Some((element, text[0].is_ascii_lowercase(), 1))
}

/// The valences that an atom without brackets is filled up to with hydrogens, the lowest first.
pub(super) fn normal_valences(element: u8) -> &'static [i32] {
    match element {
        6 => &[4],
        5 | 7 => &[3],
        8 => &[2],
        9 | 17 | 35 => &[1],
        15 => &[3, 5],
        16 => &[2, 4, 6],
        53 => &[1, 3, 5],
        _ => &[],
    }
}

/// The electrons in the outer shell of a non-metal.
pub(super) fn outer_electrons(element: u8) -> Option<i32> {
    match element {
        HYDROGEN => Some(1),
        5 => Some(3),
        6 | 14 => Some(4),
        7 | 15 | 33 => Some(5),
        8 | 16 | 34 | 52 => Some(6),
        9 | 17 | 35 | 53 => Some(7),
        _ => None,
    }
}

/// How far an element may pass the valence that completes its octet.
pub(super) enum Hypervalence {
    Never,
    /// Only by the multiple bonds that stand for separate charges, as in `N(=O)=O`.
    ByMultipleBonds,
    Freely,
}

pub(super) fn hypervalence(element: u8) -> Hypervalence {
    match element {
        HYDROGEN | 5 | 6 | 8 | 9 => Hypervalence::Never,
        7 | 17 | 35 => Hypervalence::ByMultipleBonds,
        _ => Hypervalence::Freely,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_have_their_atomic_numbers() {
        let known = [("H", 1), ("Ni", 28), ("Te", 52), ("Nd", 60), ("U", 92), ("Og", 118)];
        for (symbol, number) in known {
            assert_eq!(in_brackets(symbol.as_bytes()), Some((number, false)));
        }
        assert_eq!(in_brackets(b"se"), Some((34, true)));
        assert_eq!([in_brackets(b"fe"), in_brackets(b"CL")], [None; 2]);
    }
}
