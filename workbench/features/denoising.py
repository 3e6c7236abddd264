"""Denoising signals and images."""

from workbench.features import Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=70,
    panels=(
        PanelEntry(
            "denoise",
            "Denoise",
            "waveform",
            "Compression",
            "ui.panels.denoise.panel:DenoisePanel",
            formats="formats.recordings:RECORDINGS",
            item="models.recording:Recording",
            help="denoise.md",
            words="noise, wavelet, MDL, image, audio",
            pages=(
                Page("Remove noise", "denoise.md#remove-noise", "clean, filter, photograph, sound, signal"),
                Page("Compare methods", "denoise.md#compare-methods", "add noise, BayesShrink, VisuShrink"),
            ),
        ),
    ),
    commands={"denoise": "Remove noise from a column, an image or a sound."},
    examples=(
        Example(
            "A noisy picture",
            "Clean a grainy image without saying how grainy it is. Generated.",
            "denoise",
            "examples.denoising:landscape",
        ),
        Example(
            "A noisy signal",
            "Recover a chirp from noise. Generated from Donoho and Johnstone's formula.",
            "denoise",
            "examples.denoising:doppler",
        ),
    ),
    drawings={"denoise": "ui.panels.denoise.drawings:before_and_after"},
    saved_types={"recording": "models.recording:Recording"},
)
