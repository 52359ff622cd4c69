artifact_location: file:///a
creation_time: 1798212196651
experiment_id: '945948362915739895'
last_update_time: 1798212196651
lifecycle_stage: active
name: 'sweep: a very long name a very long name a very long name a very long name
  a very long name ü'
workspace: default
