"""Parameters whose values add up: assigning one anew loses what it held."""

ACCUMULATING_PARAMETERS = frozenset(
    {
        *("preconfigopts", "configopts", "prebuildopts", "buildopts", "pretestopts", "testopts"),
        *("preinstallopts", "installopts", "unpack_options", "toolchainopts"),
        *("patches", "postinstallpatches", "postinstallcmds", "postinstallmsgs"),
        *("dependencies", "builddependencies", "hiddendependencies", "osdependencies", "sanity_check_commands"),
        *("modextrapaths", "modextravars", "modloadmsg", "modunloadmsg", "modluafooter", "modtclfooter"),
    }
)
