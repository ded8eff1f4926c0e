"""What a DFT run holds, as labelled lines of text."""

from collections.abc import Iterator, Mapping
from typing import Any

from sabatier.core.words import counted

# The label and the layout of each value that needs no more than that.
ROWS = {
    "energy": ("energy (sigma -> 0)", "{:.6f} eV"),
    "energy_file": ("from", "{0.name}"),
    "ionic_steps": ("ionic steps", "{:,}"),
    "largest_force": ("largest free force", "{:.3f} eV/Å"),
    "fermi_level": ("Fermi level", "{:z.3f} eV"),
    "band_gap": ("band gap", "{:.3f} eV"),
    "vacuum_level": ("vacuum level", "{:z.3f} eV"),
    "work_function": ("work function", "{:.3f} eV"),
    "zero_point_energy": ("zero-point energy", "{:.4f} eV"),
}
LISTS = {
    "total_magnetization": ("magnetization (μB)", 3),
    "frequencies": ("frequencies (cm-1)", 1),
    "bader_electrons": ("Bader electrons", 2),
    "bader_charges": ("Bader charges", 2),
    "phonon_centers": ("phonon centers (THz)", 2),
}
MOST_NUMBERS = 12


def inspection_rows(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if values["code"]:
        yield "run", " ".join(filter(None, (values["code"], values["version"], values["kind"])))
        verdict = {True: "yes", False: "no.", None: "unknown."}[values["converged"]]
        yield "converged", f"{verdict} {values['problem'] or ''}".strip()
    if values["formula"]:
        atoms = counted(values["sites"], "atom")
        yield "structure", f"{values['formula']}, {atoms}, {values['fixed_sites']:,} fixed"
    for name, (label, layout) in ROWS.items():
        if values[name] is not None:
            yield label, layout.format(values[name])
    for name, (label, decimals) in LISTS.items():
        if values[name] is not None:
            yield label, _numbers(values[name], decimals)
    for name, value in (values["settings"] or {}).items():
        if value is not None:
            yield name.replace("_", " "), _setting(name, value)
    yield from _electronic_rows(values)


def _electronic_rows(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if dos := values["dos"]:
        yield "DOS", "{file.name}: points {points:,}, sites {sites:,}, spins {spins}".format_map(dos)
        for band in dos["bands"]:
            layout = (
                "center {center:z.3f} eV, width {width:.3f} eV, in {window[0]:z.1f} to {window[1]:z.1f} eV"
            )
            yield f"{band['element'] or 'all sites'} {band['shell']} band", layout.format_map(band)
    if cohp := values["cohp"]:
        yield (
            "COHP",
            "bonds {bonds:,}; the strongest is {strongest}, {strongest_icohp:.3f} eV".format_map(cohp),
        )
    if charges := values["lobster_charges"]:
        yield "Mulliken charges", _numbers(charges["mulliken"], 2)
        yield "Löwdin charges", _numbers(charges["loewdin"], 2)
    if wavecar := values["wavecar"]:
        yield (
            "states",
            "bands {bands:,}, k-points {kpoints:,}, spins {spins}, cutoff {cutoff:g} eV".format_map(wavecar),
        )


def _numbers(value: Any, decimals: int) -> str:
    numbers = [value] if isinstance(value, float) else list(value)
    # The end of a list of frequencies is where the imaginary ones are.
    words = [f"{number:z.{decimals}f}" for number in numbers]
    half = MOST_NUMBERS // 2
    return " ".join(words if len(words) <= MOST_NUMBERS else [*words[:half], "...", *words[-half:]])


def _setting(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if name == "hubbard":
        return ", ".join(f"{element} {u:g} eV" for element, u in value.items()) or "none"
    if name == "pseudopotentials":
        return ", ".join(value.values())
    if name == "kpoints":
        return " x ".join(map(str, value))
    return f"{value:g} eV" if name == "cutoff" else str(value)
