"""Denoising signals and images."""

from workbench.features import AnalysisEntry, Example, Feature, FileKind, Page, PanelEntry

FEATURE = Feature(
    rank=70,
    panels=(
        PanelEntry(
            "denoise",
            "Denoise",
            "waveform",
            "More tools",
            "workbench.ui.panels.denoise.panel:DenoisePanel",
            formats="workbench.formats.denoise:RECORDINGS",
            item="workbench.models.denoise.recording:Recording",
            help="denoise.md",
            words="noise, wavelet, MDL, image, audio",
            pages=(
                Page("Remove noise", "denoise.md#remove-noise", "clean, filter, photograph, sound, signal"),
                Page("Compare methods", "denoise.md#compare-methods", "add noise, BayesShrink, VisuShrink"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "denoise",
            "workbench.analyses.denoise.denoise:DENOISE",
            command="Remove noise from a column, an image or a sound.",
            drawings="workbench.ui.panels.denoise.drawings:before_and_after",
        ),
        AnalysisEntry("compare denoising", "workbench.analyses.denoise.comparison:COMPARE"),
    ),
    files=(
        FileKind("recordings", "workbench.models.denoise.recording:Recording", "workbench.formats.denoise:RECORDINGS"),
    ),
    examples=(
        Example(
            "A noisy picture",
            "Clean a grainy image without saying how grainy it is. Generated.",
            "denoise",
            "workbench.examples.denoise:landscape",
        ),
        Example(
            "A noisy signal",
            "Recover a chirp from noise. Generated from Donoho and Johnstone's formula.",
            "denoise",
            "workbench.examples.denoise:doppler",
        ),
    ),
    saved_types={
        "recording": "workbench.models.denoise.recording:Recording",
        "pixel scale": "workbench.models.denoise.recording:Scale",
    },
)
