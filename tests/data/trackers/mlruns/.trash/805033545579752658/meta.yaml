artifact_location: file:///a
creation_time: 1798212196761
experiment_id: '805033545579752658'
last_update_time: 1798212196776
lifecycle_stage: deleted
name: trash
tags: {}
workspace: default
