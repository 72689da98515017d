"""The report chapter of each claim family, for this suite and for `properties`."""

CHAPTERS = {
    "Bentov 1: the learning models": ["models"],
    "Bentov 2: the walks": ["walk"],
    "Bentov 3: arbitrary walks are no help": ["override", "online"],
    "Bentov 4: mixing, and learning juntas": ["junta", "mixing", "coupon", "rvl"],
    "Bentov 5.1: read-once monotone DNF": ["rom-dnf"],
    "Bentov 5.2: read-once DNF": ["ro-dnf"],
    "Bentov 6: the limits of uniform walks": ["limits"],
    "Bentov's appendices": ["to-walk", "to-pac", "markov"],
    "Textbook theorems": ["textbook"],
    "Roch": ["fourier", "sq", "cyclic", "noise"],
}
